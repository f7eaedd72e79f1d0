"""An update from the first release, with everything that a person may have stored."""
