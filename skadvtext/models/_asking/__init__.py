"""The way of a question: variants, rounds, the cache, retries and workers."""
