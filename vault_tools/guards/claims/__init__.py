"""Reading engineering rules, in English and Chinese, closely enough to compare them."""
