sink: [a, b, c]
