apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.33.5
networking:
  serviceSubnet: 10.96.0.0/16
  dnsDomain: cluster.local
