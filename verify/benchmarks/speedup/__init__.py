"""Times the commands that people wait for, beside the first release."""
