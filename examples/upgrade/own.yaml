usePassword: false
cluster:
  slaveCount: 5
