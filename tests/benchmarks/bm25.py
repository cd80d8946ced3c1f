"""Processor time to index and query a corpus of invented words, whose frequencies follow Zipf's law."""

import itertools
import random
import resource
import statistics
import string
import time

from core.text.document import Document
from tools.retrieval.index import index_for


def main():
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(50_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def sentence(words):
        return " ".join(rng.choices(vocabulary, cum_weights=weights, k=words)).capitalize() + "."

    for words in (100_000, 1_000_000):
        documents = [Document(name="corpus", text=" ".join(sentence(20) for _ in range(words // 20)))]
        started = time.process_time()
        index_for(documents)
        indexing = time.process_time() - started
        times = []
        for query in [sentence(10) for _ in range(100)]:
            started = time.process_time()
            index_for(documents).search(query, 3)
            times.append(1000 * (time.process_time() - started))
        print(
            f"{words:>9,} words: index {indexing:.2f} s;"
            f" ten-word query median {statistics.median(times):.1f} ms,"
            f" slowest of 100 {max(times):.1f} ms;"
            f" peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
        )


if __name__ == "__main__":
    main()
