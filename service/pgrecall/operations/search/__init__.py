"""What the searching operations share: the calls to SQL, and writing out what it found."""
