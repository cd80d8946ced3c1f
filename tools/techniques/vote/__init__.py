"""Several samples, and the answer that most of them give."""
