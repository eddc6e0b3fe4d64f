# Holds the model and the parts. Pods on many nodes write to it at once, so it must be ReadWriteMany.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: synthloom-data
spec:
  accessModes: [ReadWriteMany]
  storageClassName: your-shared-storage # such as NFS or CephFS
  resources:
    requests: { storage: 100Gi }
