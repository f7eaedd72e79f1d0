"""The libraries that the product needs, with their licences."""
