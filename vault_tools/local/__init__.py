"""What one machine keeps outside the vault."""
