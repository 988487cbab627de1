sink: {type: stdout}
timezone: Asia/Shanghai
schedule: "0 9 * * 6"
calendar: us
