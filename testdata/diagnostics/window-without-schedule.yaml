sink: {type: stdout}
timezone: Asia/Shanghai
windows: {days: mon}
