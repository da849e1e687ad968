"""The peers of race.py, each run as a process of its own.

python peers.py tokenize TOKENS CORPUS...
python peers.py PEER TOKENS OUT.bin THREADS
"""

import sys
from collections import Counter
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

DIM = 300
MIN_COUNT = 5


def keyed_vectors(words, vectors):
    result = KeyedVectors(DIM)
    result.add_vectors(words, vectors)
    return result


def word2vec(tokens, threads, **settings):
    return Word2Vec(
        corpus_file=tokens, vector_size=DIM, min_count=MIN_COUNT, workers=threads, **settings
    ).wv


def fasttext_skipgram(tokens, threads):
    import fasttext

    model = fasttext.train_unsupervised(
        tokens, dim=DIM, minCount=MIN_COUNT, thread=threads, verbose=0
    )
    return keyed_vectors(model.words, [model.get_word_vector(word) for word in model.words])


def ppmi_svd(tokens, threads, window=5, smoothing=0.75, power=0.5):
    """PPMI with smoothed contexts and symmetric SVD (Levy, Goldberg and Dagan 2015)."""
    from collections import Counter

    from scipy import sparse
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    with Path(tokens).open(encoding="utf-8") as lines:
        counts = Counter(word for line in lines for word in line.split())
        words = [word for word, count in counts.most_common() if count >= MIN_COUNT]
        rows = {word: row for row, word in enumerate(words)}
        lines.seek(0)
        encoded = [np.array([rows[w] for w in line.split() if w in rows], "i4") for line in lines]
    line_of = np.repeat(np.arange(len(encoded), dtype="i4"), list(map(len, encoded)))
    ids = np.concatenate(encoded)
    pairs = sparse.csr_array((len(words), len(words)), dtype="f4")
    for distance in range(1, window + 1):
        same_line = line_of[distance:] == line_of[:-distance]
        left, right = ids[:-distance][same_line], ids[distance:][same_line]
        weights = np.full(len(left), window + 1 - distance, "f4")
        pairs += sparse.csr_array((weights, (left, right)), shape=pairs.shape)
    pairs = (pairs + pairs.T).tocoo()
    totals = np.bincount(pairs.row, pairs.data, len(words))
    contexts = totals**smoothing / (totals**smoothing).sum()
    pairs.data = np.log(pairs.data / (totals[pairs.row] * contexts[pairs.col])).clip(0).astype("f4")
    pairs.eliminate_zeros()
    with threadpool_limits(threads):
        left, values, _ = randomized_svd(pairs.tocsr(), DIM, random_state=0)
    return keyed_vectors(words, left * values**power)


def write_tokens(output, *corpus):
    from gibbsvec.corpus import TextSettings, tokenize

    def texts(known=()):
        for file in corpus:
            with Path(file).open(encoding="utf-8") as lines:
                while batch := list(islice(lines, 10_000)):
                    yield from filter(None, tokenize(batch, TextSettings(), known))

    # As in training, a compound that is too rare to be a word is cut into its parts.
    counts = Counter(chain.from_iterable(texts()))
    with Path(output).open("w", encoding="utf-8") as tokens:
        for words in texts([word for word, count in counts.items() if count >= MIN_COUNT]):
            print(" ".join(words), file=tokens)


PEERS = {
    "cbow": word2vec,
    "cbow-tuned": partial(word2vec, window=8, negative=15, sample=1e-4, alpha=0.05, epochs=15),
    "skipgram": partial(word2vec, sg=1),
    "fasttext": fasttext_skipgram,
    "ppmi-svd": ppmi_svd,
}

if __name__ == "__main__":
    if sys.argv[1] == "tokenize":
        write_tokens(*sys.argv[2:])
    else:
        peer, tokens, output, threads = sys.argv[1:]
        PEERS[peer](tokens, int(threads)).save_word2vec_format(output, binary=True)
