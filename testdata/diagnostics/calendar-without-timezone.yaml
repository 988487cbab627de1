sink: {type: stdout}
calendar: cn
