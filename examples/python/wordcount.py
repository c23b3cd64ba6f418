"""Counts words."""


def mapper(key, value):
    for word in value.split():
        yield word, 1


def reducer(key, values):
    yield key, sum(values)


if __name__ == "__main__":
    import dumbo

    dumbo.run(mapper, reducer, reducer)  # the third is an optional combiner
