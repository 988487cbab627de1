prompt: {text: hello}
sink: stdout
