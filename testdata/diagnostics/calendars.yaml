sink: {type: stdout}
timezone: Asia/Shanghai
calendar: a
valid: {from: 2027-03-02, until: 2027-03-01}
