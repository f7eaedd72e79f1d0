"""Embedding and reranking models, and the machine's store of them."""
