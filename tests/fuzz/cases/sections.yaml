family: sections
batch_words: 16
