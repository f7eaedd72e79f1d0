"""A team's lessons: the entries in `.agents/lessons/` of a project's own repository."""
