"""``python -m crawler.training.entities FOLDER --to FILE`` trains a model for names."""

from crawler.tools.training.entities import main

if __name__ == "__main__":
    main()
