# /// script
# requires-python = "==3.13.*"
# dependencies = ["gensim>=4.4"]
# ///
"""The gensim models of `unusual_poster`, which runs this script with uv: gensim does not build on 3.14.

Reads the training data as JSON from standard input, and writes the words, their vectors and the topic words
to the .npz file named by the first argument.
"""

import json
import sys
from collections.abc import Sequence

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import LdaModel, Word2Vec

_TOPIC_COUNT = 10
_WORDS_PER_TOPIC = 30


def find_topic_words(texts: Sequence[list[str]]) -> set[str]:
    dictionary = Dictionary(texts)
    bags_of_words = [dictionary.doc2bow(text) for text in texts]
    model = LdaModel(bags_of_words, _TOPIC_COUNT, dictionary, passes=2, eval_every=None, random_state=0)
    return {word for topic in range(_TOPIC_COUNT) for word, _ in model.show_topic(topic, _WORDS_PER_TOPIC)}


if __name__ == "__main__":
    texts_by_language, sentences, epochs = json.load(sys.stdin)
    topic_words = [word for texts in texts_by_language.values() for word in find_topic_words(texts)]
    vectors = Word2Vec(sentences, min_count=1, epochs=epochs, workers=1, seed=0).wv
    np.savez(sys.argv[1], words=vectors.index_to_key, vectors=vectors.vectors, topic_words=topic_words)
