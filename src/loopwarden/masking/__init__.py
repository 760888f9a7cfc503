"""Find secrets in text: by what stands around a value, and by how the value looks."""
