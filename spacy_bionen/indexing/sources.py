"""The concepts that an article names, and how much each stands out."""

from dataclasses import dataclass

import numpy

from .article import Article

# A name that a body has too seldom would not have been in an abstract.
MIN_COUNT = 0.4
# How far a term that the recognizer passed over is trusted, beside a link's score.
TRUST_IN_TERMS = 0.8
# Its column among the features.
SALIENCE = 0


@dataclass
class Sources:
    rows: numpy.ndarray
    is_disease: numpy.ndarray
    in_title: numpy.ndarray
    salience: numpy.ndarray
    # A row for each concept.
    features: numpy.ndarray

    @classmethod
    def of(cls, article: Article) -> "Sources":
        rows, starts, ends, scores = map(
            numpy.concatenate, zip(article.mentions, article.terms, strict=True)
        )
        is_link = numpy.arange(len(rows)) < len(article.mentions.rows)
        rows, places = numpy.unique(rows, return_inverse=True)
        weights = article.weights[starts]
        links, terms, trust = (
            numpy.bincount(places, weights * own, len(rows)) for own in (is_link, ~is_link, scores)
        )
        trust = trust / (links + 1e-6)
        counts = numpy.maximum(links, terms)
        where = article.weights.cumsum()[starts] / max(1.0, article.weights.sum())
        in_title = starts < article.title_end
        highest = numpy.zeros((len(rows), 5))
        each = [in_title, in_title & is_link, 1 - where, where, numpy.minimum(ends - starts, 4) / 4]
        numpy.maximum.at(highest, places, numpy.array(each, float).T)

        is_disease = (len(article.headings) <= rows) & (rows < len(article.headings.vectors))
        most = [counts[is_disease == kind].max(initial=1.0) for kind in (False, True)]
        share = counts / numpy.where(is_disease, most[1], most[0])
        salience = 0.4 * highest[:, 0] + 0.6 * numpy.sqrt(share)
        salience = salience * numpy.maximum(trust, TRUST_IN_TERMS * (terms > 0))
        columns = [salience, numpy.log1p(links), numpy.log1p(terms), trust, share, *highest.T]
        kept = counts >= MIN_COUNT
        parts = rows, is_disease, highest[:, 0], salience, numpy.array(columns, "float32").T
        return cls(*(part[kept] for part in parts))
