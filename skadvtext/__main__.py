"""``python -m skadvtext`` runs the command line."""

from skadvtext.cli import main

if __name__ == "__main__":
    main()
