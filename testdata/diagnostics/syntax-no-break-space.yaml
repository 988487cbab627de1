description: pasted from a page
sink: {type: stdout}
