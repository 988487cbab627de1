schedule: "0 9 * * *"
timezone: Asia/Shanghai
sink: {type: stdout}
