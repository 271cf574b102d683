title: spacy-bionen
description: >-
  Trains, evaluates and packages a pipeline that finds diseases and chemicals and links them to
  their concepts. The defaults make en_bionen_sci. See docs/training.md.

vars:
  # Folders under assets/ that hold train, dev and test.pubtator. "+" joins several.
  corpus: cdr+ncbi+nlm-chem
  # "train" keeps the development split out, so that it can be measured on.
  splits: train+dev
  # What to link to: mesh, medic2012, medic2017, or NAME for assets/NAME.jsonl. "+" joins several.
  vocabulary: mesh
  # One of the same, from which the encoders learn the field: features, stand-ins and synonyms.
  dictionary: mesh
  # An overlay in configs/encoders/, or a Hugging Face model's name or folder. "+" adds overlays
  # from configs/ablations/.
  encoder: minilm
  steps: 3400
  # The model whose wordpiece embeddings start the name encoder.
  name_embeddings: sentence-transformers/all-MiniLM-L6-v2
  align_rounds: 60
  # The pipeline that `label` and `distil` learn from: its name or its folder.
  teacher: en_bionen_sci
  distil_steps: 10000
  evaluate_on: test
  package: bionen_sci
  version: 0.1.0
  gpu_id: -1
  # For `paper`: configs of configs/papers/, joined by "+", or "all".
  paper: all
  # A folder under assets/, or "own" for the corpus of the system's paper.
  paper_corpus: own
  paper_steps: 1000
  # For `index`: a trained pipeline's name or folder, and a config of configs/indexers/.
  pipeline: en_bionen_sci
  indexer: ranker

env:
  mirror: BIONEN_ASSET_MIRROR

directories: [assets, corpus, training, metrics, packages]

# Assets have no conditions, but one that is "extra" is skipped. A publisher's file is extra when
# a mirror is set; a mirror's file is extra when none is, for only then does its key read "extra".
assets:
  - dest: assets/downloads/CDR_Data.zip
    url: https://github.com/JHnlp/BioCreative-V-CDR-Corpus/raw/master/CDR_Data.zip
    extra: ${env.mirror}
  - dest: assets/downloads/NCBItrainset_corpus.zip
    url: https://www.ncbi.nlm.nih.gov/CBBresearch/Dogan/DISEASE/NCBItrainset_corpus.zip
    extra: ${env.mirror}
  - dest: assets/downloads/NCBIdevelopset_corpus.zip
    url: https://www.ncbi.nlm.nih.gov/CBBresearch/Dogan/DISEASE/NCBIdevelopset_corpus.zip
    extra: ${env.mirror}
  - dest: assets/downloads/NCBItestset_corpus.zip
    url: https://www.ncbi.nlm.nih.gov/CBBresearch/Dogan/DISEASE/NCBItestset_corpus.zip
    extra: ${env.mirror}
  - dest: assets/downloads/NLMChem.tar.gz
    url: https://ftp.ncbi.nlm.nih.gov/pub/lu/BC7-NLM-Chem-track/BC7T2-NLMChem-corpus_v2.BioC.xml.gz
    extra: ${env.mirror}
  - dest: assets/downloads/desc2024.gz
    url: https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/desc2024.gz
    extra: ${env.mirror}
  - dest: assets/downloads/medic_06Jul2012.txt
    url: https://github.com/dmis-lab/BioSyn/raw/master/preprocess/resources/medic_06Jul2012.txt
    extra: ${env.mirror}
  - dest: assets/downloads/CTD_diseases.tsv.gz
    url: https://ctdbase.org/reports/CTD_diseases.tsv.gz
    extra: ${env.mirror}
  - dest: assets/downloads/pubmed26n0500.xml.gz
    url: https://ftp.ncbi.nlm.nih.gov/pubmed/baseline/pubmed26n0500.xml.gz
    extra: ${env.mirror}

  - dest: assets/cdr/train.pubtator
    url: ${env.mirror}/bc5cdr/CDR_TrainingSet.PubTator.txt
    checksum: 45bb1f679d5b1a055eae3d4a9f67ac74
    made_from: assets/downloads/CDR_Data.zip
    extra${env.mirror}: true
  - dest: assets/cdr/dev.pubtator
    url: ${env.mirror}/bc5cdr/CDR_DevelopmentSet.PubTator.txt
    checksum: 2dfda7a1dc66a5599417a9db2417084b
    made_from: assets/downloads/CDR_Data.zip
    extra${env.mirror}: true
  - dest: assets/cdr/test.pubtator
    url: ${env.mirror}/bc5cdr/CDR_TestSet.PubTator.txt
    checksum: 96b142b3cc1774d7437c285a88b9694c
    made_from: assets/downloads/CDR_Data.zip
    extra${env.mirror}: true
  - dest: assets/ncbi/train.pubtator
    url: ${env.mirror}/ncbi-disease/NCBItrainset_corpus.txt
    checksum: 5a641ed3ae4acfe3a016ca15bcffde0b
    made_from: assets/downloads/NCBItrainset_corpus.zip
    extra${env.mirror}: true
  - dest: assets/ncbi/dev.pubtator
    url: ${env.mirror}/ncbi-disease/NCBIdevelopset_corpus.txt
    checksum: 74a3a17ef746c13460d7bbf8ffaeb07d
    made_from: assets/downloads/NCBIdevelopset_corpus.zip
    extra${env.mirror}: true
  - dest: assets/ncbi/test.pubtator
    url: ${env.mirror}/ncbi-disease/NCBItestset_corpus.txt
    checksum: 933607f5b3f889fec54becf9abb06499
    made_from: assets/downloads/NCBItestset_corpus.zip
    extra${env.mirror}: true
  - dest: assets/nlm-chem/articles.pubtator
    url: ${env.mirror}/nlm-chem/train.pubtator
    checksum: 66cdff1c04e66fc8acfcc9b622fdf1b1
    made_from: assets/downloads/NLMChem.tar.gz
    articles: >-
      18350148 20003343 21034502 21297899 23173949 23936010 24386148 24605059 24742127 25411045
      26082470 26277606 26868515 27128906 27823936 28096460 28714882 15774013 28989655 29967763
    extra${env.mirror}: true
  - dest: assets/nlm-chem/test.pubtator
    url: ${env.mirror}/nlm-chem/eval.pubtator
    checksum: 619e24b4a31b7e929794320b63afe207
    made_from: assets/downloads/NLMChem.tar.gz
    articles: >-
      17697375 20976297 22606014 24089671 24736877 25970440 26857916 27528604 28420170 29439449
    extra${env.mirror}: true
  - dest: assets/mesh/entry_terms.tsv.gz
    url: ${env.mirror}/vocab/mesh2024_descriptor_terms.tsv.gz
    checksum: ba43eee9554b117305f6c7d5fd956332
    made_from: assets/downloads/desc2024.gz
    extra${env.mirror}: true
  - dest: assets/medic2012/medic.txt
    url: ${env.mirror}/vocab/medic_06Jul2012.txt
    checksum: b83121e8542b10f42395e8d0571ed16a
    made_from: assets/downloads/medic_06Jul2012.txt
    extra${env.mirror}: true
  - dest: assets/medic2017/medic.tsv.gz
    url: ${env.mirror}/vocab/CTD_diseases_2017.tsv.gz
    checksum: 564ca77f01a78823c397151b6740b83c
    made_from: assets/downloads/CTD_diseases.tsv.gz
    extra${env.mirror}: true
  - dest: assets/unlabelled/abstracts.jsonl.gz
    url: ${env.mirror}/unlabelled/ohsumed.jsonl.gz
    checksum: 57b18de4835c743c817b5ef6898379f7
    made_from: assets/downloads/pubmed26n0500.xml.gz
    extra${env.mirror}: true
  - dest: assets/indexing/train.jsonl.gz
    url: ${env.mirror}/indexing/train.jsonl.gz
    checksum: 52799480420436c2ccd2120603fdd549
    made_from: assets/downloads/pubmed26n0500.xml.gz
    split: train
    extra${env.mirror}: true
  - dest: assets/indexing/dev.jsonl.gz
    url: ${env.mirror}/indexing/dev.jsonl.gz
    checksum: 81f6851cf4f77f69710cb99f4d734372
    made_from: assets/downloads/pubmed26n0500.xml.gz
    split: dev
    extra${env.mirror}: true
  - dest: assets/indexing/test.jsonl.gz
    url: ${env.mirror}/indexing/test.jsonl.gz
    checksum: 754b65ada5f74df9e3278ef69a8b5ec9
    made_from: assets/downloads/pubmed26n0500.xml.gz
    split: test
    extra${env.mirror}: true
  - dest: assets/retired_ids.tsv
    url: ${env.mirror}/vocab/mesh_retired_ids.tsv
    checksum: fcaa202c9d41ce8aaa27ddee800a3e99
    extra${env.mirror}: true

workflows:
  train: [assets, vocabulary, dictionary, stand-ins, convert, align, build-kb, fit]
  all: [assets, vocabulary, dictionary, stand-ins, convert, align, build-kb, fit, evaluate, package]
  small: [assets, dictionary, stand-ins, convert, label, distil]
  indexing: [headings, index]

commands:
  - name: assets
    help: Unpack and check the assets that the variables call for, and fetch MeSH's tables
    script:
      - python -m scripts.assets ${vars.corpus}+${vars.vocabulary}+${vars.dictionary}

  - name: vocabulary
    help: Write the concepts to link to, with their names
    script:
      - python -m scripts.vocabulary corpus ${vars.vocabulary} ${vars.dictionary}
    deps: [assets]
    outputs: ["corpus/${vars.vocabulary}.jsonl", "corpus/${vars.dictionary}.jsonl"]

  - name: dictionary
    help: Hash the names that give the dictionary-match features
    script:
      - python -m scripts.dictionary ${vars.dictionary} corpus/${vars.dictionary}.dictionary
    deps: [assets]
    outputs: ["corpus/${vars.dictionary}.dictionary"]

  - name: stand-ins
    help: Draw the names that training swaps into its sentences
    script:
      - python -m scripts.stand_ins ${vars.dictionary} corpus/${vars.dictionary}.stand-ins
    deps: [assets]
    outputs: ["corpus/${vars.dictionary}.stand-ins"]

  - name: convert
    help: Convert the corpus to spaCy's format, leaving out any document of a test split
    script:
      - >-
        python -m scripts.convert ${vars.corpus} ${vars.splits}
        corpus/${vars.dictionary}.dictionary corpus/${vars.corpus}/${vars.splits}
    deps: [assets, "corpus/${vars.dictionary}.dictionary"]
    outputs:
      - corpus/${vars.corpus}/${vars.splits}/train.spacy
      - corpus/${vars.corpus}/${vars.splits}/dev.spacy

  - name: align
    help: Train the name encoder on the vocabulary's synonyms
    script:
      - >-
        python -m scripts.align corpus/${vars.dictionary}.jsonl training/${vars.dictionary}.names
        '${vars.name_embeddings}' --rounds ${vars.align_rounds}
    deps: ["corpus/${vars.dictionary}.jsonl"]
    outputs: ["training/${vars.dictionary}.names"]

  - name: build-kb
    help: Index the vocabulary's names and the training mentions
    script:
      - >-
        python -m scripts.build_kb corpus/${vars.vocabulary}.jsonl training/${vars.dictionary}.names
        corpus/${vars.corpus}/${vars.splits}/train.spacy
        training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/kb
    deps:
      - corpus/${vars.vocabulary}.jsonl
      - training/${vars.dictionary}.names
      - corpus/${vars.corpus}/${vars.splits}/train.spacy
    outputs: ["training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/kb"]

  - name: fit
    help: Run `spacy train`, from the last checkpoint if it was interrupted
    script:
      - >-
        python -m scripts.fit '${vars.encoder}' corpus/${vars.corpus}/${vars.splits}
        corpus/${vars.dictionary}.dictionary corpus/${vars.dictionary}.stand-ins
        training/${vars.dictionary}.names
        training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/kb
        'training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/${vars.encoder}'
        ${vars.steps} --gpu-id ${vars.gpu_id}
    deps:
      - configs
      - corpus/${vars.corpus}/${vars.splits}
      - corpus/${vars.dictionary}.dictionary
      - corpus/${vars.dictionary}.stand-ins
      - training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/kb
    outputs:
      - training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/${vars.encoder}/pipeline

  - name: label
    help: Let the teacher mark the mentions in the unlabelled abstracts
    script:
      - python -m scripts.assets unlabelled
      - python -m scripts.label '${vars.teacher}' corpus/model-labelled.spacy
    outputs: [corpus/model-labelled.spacy]

  - name: distil
    help: Train the small pipeline on the corpus and on what the teacher labelled
    script:
      - >-
        python -m scripts.distil '${vars.teacher}' corpus/${vars.corpus}/${vars.splits}
        corpus/model-labelled.spacy
        corpus/${vars.dictionary}.dictionary corpus/${vars.dictionary}.stand-ins
        training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/cnn
        ${vars.distil_steps} --gpu-id ${vars.gpu_id}
    deps:
      - configs
      - corpus/${vars.corpus}/${vars.splits}
      - corpus/model-labelled.spacy
      - corpus/${vars.dictionary}.dictionary
      - corpus/${vars.dictionary}.stand-ins
    outputs: ["training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/cnn/pipeline"]

  - name: evaluate
    help: Score the trained pipeline on each corpus
    script:
      - >-
        python -m scripts.evaluate
        'training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/${vars.encoder}/pipeline'
        ${vars.corpus} ${vars.splits} ${vars.evaluate_on}
        'metrics/${vars.corpus}/${vars.splits}/${vars.vocabulary}/${vars.encoder}'

  - name: ablate
    help: Score the development split with each part switched off; needs splits=train
    script:
      - >-
        python -m scripts.ablate
        'training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/${vars.encoder}/pipeline'
        ${vars.corpus} ${vars.splits}

  - name: coverage
    help: Plot the precision of links against their coverage, for each threshold
    script:
      - >-
        python -m scripts.coverage
        'training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/${vars.encoder}/pipeline'
        ${vars.corpus} ${vars.evaluate_on}
        'metrics/${vars.corpus}/${vars.splits}/${vars.vocabulary}/${vars.encoder}/coverage.svg'

  - name: package
    help: Write the trained pipeline to packages/ as a distribution
    script:
      - >-
        python -m scripts.package
        'training/${vars.corpus}/${vars.splits}/${vars.vocabulary}/${vars.encoder}/pipeline'
        ${vars.package} ${vars.version}

  - name: headings
    help: Write the indexer's table of MeSH's chemical headings
    script:
      - python -m scripts.assets mesh
      - python -m scripts.indexing.headings corpus/mesh.headings '${vars.name_embeddings}'
    outputs: [corpus/mesh.headings]

  - name: index
    help: Give a pipeline an indexer that learns from its links, and score it; see docs/indexing.md
    script:
      - python -m scripts.assets indexing
      - >-
        python -m scripts.indexing.fit '${vars.pipeline}' ${vars.indexer} corpus/mesh.headings
        'training/indexing/${vars.pipeline}/${vars.indexer}' ${vars.evaluate_on}

  - name: package-indexed
    help: Write what `index` made to packages/ as a distribution
    script:
      - >-
        python -m scripts.package 'training/indexing/${vars.pipeline}/${vars.indexer}'
        ${vars.package} ${vars.version}

  - name: paper
    help: Train and score systems of the two papers; see docs/papers.md
    script:
      - >-
        python -m scripts.papers.run ${vars.paper} ${vars.paper_corpus} '${vars.encoder}'
        ${vars.paper_steps} ${vars.evaluate_on} --gpu-id ${vars.gpu_id}

  - name: paper-baseline
    help: Score what `train` made with splits=train by the papers' measures
    script:
      - >-
        python -m scripts.papers.baseline
        'training/${vars.corpus}/train/${vars.vocabulary}/${vars.encoder}/pipeline'
        ${vars.corpus} '${vars.encoder}' ${vars.evaluate_on}

  - name: paper-table
    help: Write the tables of docs/papers.md from the files in metrics/papers/
    script:
      - python -m scripts.papers.table
