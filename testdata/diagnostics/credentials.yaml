prompt: {text: hi}
model: {type: openai, name: m, key: sk-FAKE}
sink:
  type: dingtalk
  url: https://oapi.dingtalk.com/robot/send?access_token=FAKE
