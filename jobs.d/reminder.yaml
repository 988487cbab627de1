# Preview it without sending: runner once reminder --dry-run
description: Send one reminder at a set time

schedule: at 2030-03-01 15:00
timezone: Asia/Shanghai
grace: 3d # if the machine is off then, late is better than never

message: {text: "The domain expires at the end of this month. Please renew it."}
sink: {use: team, title: Reminder}
