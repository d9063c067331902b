/** As native/forks.c. A board is one long, with four bits for the column of each row's queen. */
final class Forks
{
    static final int FORKED_SORT = 512;
    private static final int HASH_ROUNDS = 16;
    private static final int BRANCHES = 8;
    private static final int BRANCHING_CHANCE = 1245;
    private static final int INSERTED_SORT = 16;

    static long scramble(long value)
    {
        value += 0x9E3779B97F4A7C15L;
        value = (value ^ value >>> 30) * 0xBF58476D1CE4E5B9L;
        value = (value ^ value >>> 27) * 0x94D049BB133111EBL;
        return value ^ value >>> 31;
    }

    static boolean isSafe(long board, int rows, int column)
    {
        for (int row = 0; row < rows; row++) {
            int distance = Math.abs((int)(board >>> 4 * row & 15) - column);
            if (distance == 0 || distance == rows - row)
                return false;
        }
        return true;
    }

    static long treeChild(long parent, long index)
    {
        long state = parent + index;
        for (int i = 0; i < HASH_ROUNDS; i++)
            state = scramble(state);
        return state;
    }

    static int treeChildren(long node)
    {
        return (node >>> 1) % 10000 < BRANCHING_CHANCE ? BRANCHES : 0;
    }

    static long treePlainly(long parent, int count)
    {
        long nodes = count;
        for (int i = 0; i < count; i++) {
            long node = treeChild(parent, i);
            nodes += treePlainly(node, treeChildren(node));
        }
        return nodes;
    }

    static void mergeHalves(int[] numbers, int[] spare, int first, int count)
    {
        int middle = first + count / 2;
        int left = first;
        int right = middle;
        int out = first;
        System.arraycopy(numbers, first, spare, first, count / 2);
        while (left < middle && right < first + count) {
            int a = spare[left];
            int b = numbers[right];
            int takesRight = b < a ? 1 : 0;
            numbers[out++] = Math.min(a, b);
            right += takesRight;
            left += 1 - takesRight;
        }
        System.arraycopy(spare, left, numbers, out, middle - left);
    }

    static void sortPlainly(int[] numbers, int[] spare, int first, int count)
    {
        if (count > INSERTED_SORT) {
            sortPlainly(numbers, spare, first, count / 2);
            sortPlainly(numbers, spare, first + count / 2, count - count / 2);
            mergeHalves(numbers, spare, first, count);
            return;
        }
        for (int i = first + 1; i < first + count; i++) {
            int number = numbers[i];
            int place = i;
            for (; place > first && numbers[place - 1] > number; place--)
                numbers[place] = numbers[place - 1];
            numbers[place] = number;
        }
    }
}
