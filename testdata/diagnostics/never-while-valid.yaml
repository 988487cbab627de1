sink: {type: stdout}
timezone: Asia/Shanghai
schedule: "0 9 1 * *"
valid: {from: 2027-03-02, until: 2027-03-31}
