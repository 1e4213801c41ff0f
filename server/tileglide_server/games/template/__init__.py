"""What `tileglide new` copies."""
