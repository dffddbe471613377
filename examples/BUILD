exports_files(["train_digits.py"])
