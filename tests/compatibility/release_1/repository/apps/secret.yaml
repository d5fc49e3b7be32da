apiVersion: ENC[AES256_GCM,data:AA==,type:str]
kind: ENC[AES256_GCM,data:AA==,type:str]
