_TF*
