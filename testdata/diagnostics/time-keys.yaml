sink: {type: stdout}
timezone: Asia/Shanghai
schedule: "0 9 * * *"
calendar: china
days: [mon, weekend]
valid: {from: 2027-02-30, runs: 0}
windows:
  - {between: "9-18", days: []}
  - {between: "09:00-09:00", when: values.load > 1}
