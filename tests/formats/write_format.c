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

/* Each field goes out in two parts, the later first, to a file that can seek. */
static void write_vti(char **words, size_t count, const float *data)
{
    vti_file file = {
        tmpfile(), {number(words[0]), number(words[1]), number(words[2])}, .spacing = 1};
    for (size_t i = 3; i < count; i += 2)
        file.fields[file.field_count++] = (vti_field){words[i], number(words[i + 1]), NPY_F32};
    vti_start(&file);
    size_t cells = file.size[0] * file.size[1] * file.size[2], half = cells / 2;
    for (size_t i = 0; i < file.field_count; i++) {
        vti_write_cells(&file, i, half, cells - half, data + half * file.fields[i].components);
        vti_write_cells(&file, i, 0, half, data);
        data += cells * file.fields[i].components;
    }
    if (fseek(file.stream, 0, SEEK_SET) == 0)
        for (int byte; (byte = fgetc(file.stream)) != EOF;)
            putchar(byte);
    fclose(file.stream);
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
        write_vti(argv + 2, argc - 2, input.data);
    else
        png_write_field(&j, stdout, input.data, number(argv[2]), number(argv[3]),
                        strtof(argv[4], NULL));
    int status = j.error.kind;
    job_finish(&j);
    return status;
}
