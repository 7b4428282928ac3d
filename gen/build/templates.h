/* The files under templates/, as the build embedded them. */
#ifndef KGEN_GEN_BUILD_TEMPLATES_H
#define KGEN_GEN_BUILD_TEMPLATES_H

typedef struct {
    const char *path; /* under templates/ */
    const char *text;
} template_file;

extern const template_file template_files[]; /* ends with a NULL path */

#endif
