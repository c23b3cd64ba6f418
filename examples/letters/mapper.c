/* How often each letter occurs. The mapper adds up by itself, so it prints 26 lines at most.
 * A compiled program must be built for the system and CPU of the nodes.
 *
 *     cc -O2 -o mapper mapper.c && cc -O2 -o reducer reducer.c
 *     mrctl run --mapper ./mapper --reducer ./reducer --input rhyme.txt
 */

#include <ctype.h>
#include <stdio.h>

int main(void) {
    long long counts[256] = {0};
    for (int c; (c = getchar()) != EOF;)
        counts[tolower(c)]++;
    for (int letter = 'a'; letter <= 'z'; letter++)
        if (counts[letter])
            printf("%c\t%lld\n", letter, counts[letter]);
    return ferror(stdin) != 0;
}
