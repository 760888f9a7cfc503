"""Which printed lines say why something failed. A fingerprint's facts are for comparing, and these are for reading."""
