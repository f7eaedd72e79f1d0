"""How often the prompt hook gives the right lesson, and how often it keeps quiet."""
