/* Turns the raw values on standard input into a file on standard output, for test_formats.py:
 *
 *   write_format npy TYPE [LENGTH...]
 *   write_format vti NX NY NZ [NAME COMPONENTS]...
 *   write_format png WIDTH HEIGHT TOP
 */
#include "gen/support/files.h"
#include "tools/formats/formats.h"

#include <stdlib.h>
#include <string.h>

static size_t number(const char *text)
{
    return strtoul(text, NULL, 10);
}

static void write_npy(job *j, char **words, size_t count, const void *data)
{
    size_t *shape = JOB_NEW(j, size_t, count);
    for (size_t i = 1; i < count; i++)
        shape[i - 1] = number(words[i]);
    npy_write(stdout, (npy_type)number(words[0]), shape, count - 1, data);
}

static void write_vti(job *j, char **words, size_t count, const float *data)
{
    size_t size[3] = {number(words[0]), number(words[1]), number(words[2])};
    vti_field *fields = NULL;
    size_t field_count = 0;
    for (size_t i = 3; i < count; i += 2) {
        size_t components = number(words[i + 1]);
        JOB_APPEND(j, fields, field_count, (vti_field){words[i], components, data});
        data += components * size[0] * size[1] * size[2];
    }
    vti_write(stdout, size, fields, field_count);
}

int main(int argc, char **argv)
{
    job j = {0};
    kgen_bytes input;
    if (argc < 3 || !file_read(&j, "-", 1 << 30, &input))
        return EXIT_FAILURE;
    if (strcmp(argv[1], "npy") == 0)
        write_npy(&j, argv + 2, argc - 2, input.data);
    else if (strcmp(argv[1], "vti") == 0)
        write_vti(&j, argv + 2, argc - 2, input.data);
    else
        png_write_field(&j, stdout, input.data, number(argv[2]), number(argv[3]),
                        strtof(argv[4], NULL));
    int status = j.error.kind;
    job_finish(&j);
    return status;
}
