# Each config's figures in its paper, in the order of the tables in docs/papers.md.
systems:
  # Thesis, Tables 5.3 to 5.6.
  tagger_ner: {encoder: BERT-base, published: {spans: {ncbi: 84.7, cdr: 82.7}}}
  tagger_iobes: {encoder: BERT-base, published: {spans: {ncbi: 84.7, cdr: 82.7}}}
  tagger_concepts: {encoder: BERT-base, published: {sentence concepts: {ncbi: 72.1, cdr: 74.0}}}
  tagger_joint:
    encoder: BERT-base
    published: {spans: {ncbi: 85.4, cdr: 82.6}, sentence concepts: {ncbi: 73.1, cdr: 74.5}}
  tagger_frozen_ner: {encoder: BERT-base, published: {spans: {ncbi: 82.2, cdr: 80.4}}}
  tagger_frozen_concepts:
    encoder: BERT-base
    published: {sentence concepts: {ncbi: 69.7, cdr: 71.9}}
  tagger_frozen_joint:
    encoder: BERT-base
    published: {spans: {ncbi: 82.9, cdr: 80.0}, sentence concepts: {ncbi: 71.1, cdr: 72.3}}

  # Thesis, Table 5.8.
  biosyn:
    encoder: BioBERT
    published: {disease links: {ncbi: 91.1, cdr: 93.2}, chemical links: {cdr: 96.6}}
  biosyn_dense:
    encoder: BioBERT
    published: {disease links: {ncbi: 90.7, cdr: 92.9}, chemical links: {cdr: 96.6}}
    weights_of: biosyn
  context_fixed: {}
  context_fixed_dense:
    encoder: BioBERT
    published: {disease links: {ncbi: 91.0, cdr: 93.1}, chemical links: {cdr: 96.7}}
  context_lstm: {}
  context_lstm_dense:
    encoder: BioBERT
    published: {disease links: {ncbi: 86.2, cdr: 90.8}, chemical links: {cdr: 96.1}}
  context_two_encoders: {}
  context_two_encoders_dense: {}

  # Thesis, Table 5.9, which has a row of BERT-base for the first pooling.
  span_max_width_cls: {encoder: BERT-base, published: {spans: {ncbi: 83.7, cdr: 79.6}}}
  span_max: {encoder: SciBERT, published: {spans: {ncbi: 87.9, cdr: 82.7}}}
  span_average: {encoder: SciBERT, published: {spans: {ncbi: 87.7, cdr: 82.5}}}
  span_attention: {encoder: SciBERT, published: {spans: {ncbi: 86.5, cdr: 80.6}}}
  span_max_width_cls_joint: {encoder: SciBERT, published: {spans: {ncbi: 88.5, cdr: 83.2}}}
  span_max_joint: {}
  span_average_joint: {}
  span_attention_joint: {}

  # TTI-COIN, the development set in Tables IV and V.
  tti_tagger: {corpus: nlm-chem, encoder: SciBERT, published: {spans: {nlm-chem: 82.9}}}
  tti_tagger_ensemble: {corpus: nlm-chem, encoder: SciBERT, published: {spans: {nlm-chem: 84.8}}}
  tti_linker: {corpus: nlm-chem, encoder: SciBERT, published: {article ids: {nlm-chem: 80.0}}}
  tti_linker_no_overwriting:
    corpus: nlm-chem
    encoder: SciBERT
    published: {article ids: {nlm-chem: 78.8}}
  tti_linker_abbreviations:
    corpus: nlm-chem
    encoder: SciBERT
    published: {article ids: {nlm-chem: 81.8}}
    weights_of: tti_linker
  tti_linker_abbreviations_no_overwriting:
    corpus: nlm-chem
    encoder: SciBERT
    published: {article ids: {nlm-chem: 80.6}}
    weights_of: tti_linker_no_overwriting

# Each pair is a system with the thing and one without. They are compared in all that both measure.
claims:
  - question: joint training, for spans
    pairs:
      - [span_max_width_cls_joint, span_max_width_cls]
      - [span_max_joint, span_max]
      - [span_average_joint, span_average]
      - [span_attention_joint, span_attention]
  - question: joint training, for tagging
    pairs:
      - [tagger_joint, tagger_ner]
      - [tagger_joint, tagger_concepts]
      - [tagger_frozen_joint, tagger_frozen_ner]
      - [tagger_frozen_joint, tagger_frozen_concepts]
  - question: context
    pairs:
      - [context_fixed_dense, biosyn_dense]
      - [context_lstm_dense, biosyn_dense]
      - [context_two_encoders_dense, biosyn_dense]
      - [context_fixed, biosyn]
      - [context_lstm, biosyn]
      - [context_two_encoders, biosyn]
  - question: the ensemble
    pairs:
      - [tti_tagger_ensemble, tti_tagger]
  - question: overwriting
    pairs:
      - [tti_linker, tti_linker_no_overwriting]
      - [tti_linker_abbreviations, tti_linker_abbreviations_no_overwriting]
  - question: abbreviations
    pairs:
      - [tti_linker_abbreviations, tti_linker]
      - [tti_linker_abbreviations_no_overwriting, tti_linker_no_overwriting]
