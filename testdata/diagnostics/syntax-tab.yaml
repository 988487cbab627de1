sink:
	type: stdout
