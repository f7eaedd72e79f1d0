from tests.hook_fixtures import aim, files_with, held, hook, told  # noqa: F401
