/* What the kernels and the host agree on. Plain C as well as OpenCL C. */
#ifndef KGEN_SECTIONS_LAYOUT
#define KGEN_SECTIONS_LAYOUT

/* A record, in 32-bit words: a 64-bit count, the length of the key, the key, and a 0 if that is
 * needed to fill its last 64-bit unit. Places in a pool are counted in units. */
#define RECORD_LENGTH 2
#define RECORD_KEY 3
#define RECORD_UNITS(length) (((length) + RECORD_KEY + 1) / 2)

/* An entry is a record's 32-bit hash above its place. */
#define NO_ENTRY (~0ul)

/* Work-items in a group of any kernel that has no schedule. */
#define PLAIN_ITEMS 256

/* A group of table_order, and the bins into which it sorts. */
#define ORDER_ITEMS 512
#define ORDER_BINS 64

/* Work-items of table_sweep that take neighbouring entries. */
#define SWEEP_LANES 32

/* Each tile of a sentence reads all of its links, so its length must be bounded. */
#define MOST_SENTENCE_WORDS 65536u

/* Words that the kernels report in. All start at 0. */
#define TABLE_JOINED_RECORDS 0 /* that were added to an equal one, and so are dead */
#define TABLE_JOINED_UNITS 1
#define TABLE_PACKED_UNITS 2
#define TABLE_REPORT_WORDS 3

#define BATCH_RECORDS 0
#define BATCH_UNITS 1
#define BATCH_BAD_SENTENCE 2 /* these three: the complement of the first index at fault */
#define BATCH_BAD_LINK 3
#define BATCH_BAD_WORD 4
#define BATCH_REPORT_WORDS 5

/* A section's key is its word, then its connectors in ascending order. */
#define CONNECTOR_RIGHT 0x80000000u

#endif
