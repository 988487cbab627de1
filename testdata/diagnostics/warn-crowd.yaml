# copies: 9
schedule: "0 9 * * *"
timezone: Asia/Shanghai
sink: {type: dingtalk, url: "${DINGTALK_URL}"}
alert: {type: stdout}
