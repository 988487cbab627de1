sink: {type: stdout}
timezone: Asia/Shanghai
schedule: "0 18 * * *"
windows: {between: "09:00-18:00"}
