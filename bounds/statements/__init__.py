"""What each paper says, in SymPy. Nothing here simulates anything."""
