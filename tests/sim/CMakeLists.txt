kgen_add_folders()
