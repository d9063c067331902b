import java.util.concurrent.RecursiveAction;

/** The fork-join jobs on a ForkJoinPool: one object a fork, and no boxed result. */
@SuppressWarnings("serial") final class ForkedJobs
{
    abstract static class Job extends RecursiveAction
    {
        long result;

        /** Waits for a job that could not be taken back. */
        final long joined()
        {
            join();
            return result;
        }
    }

    static final class Fib extends Job
    {
        Fib(int n)
        {
            result = n;
        }

        @Override protected void compute()
        {
            result = of((int)result);
        }

        static long of(int n)
        {
            if (n < 2)
                return n;
            Jobs.fibMark(n);
            Fib left = new Fib(n - 1);
            left.fork();
            long right = of(n - 2);
            return (left.tryUnfork() ? of(n - 1) : left.joined()) + right;
        }
    }

    static final class Queens extends Job
    {
        private final long board;
        private final int size, rows, first, count;

        Queens(long board, int size, int rows, int first, int count)
        {
            this.board = board;
            this.size = size;
            this.rows = rows;
            this.first = first;
            this.count = count;
        }

        @Override protected void compute()
        {
            result = of(board, size, rows, first, count);
        }

        static long of(long board, int size, int rows, int first, int count)
        {
            if (count > 1) {
                Queens left = new Queens(board, size, rows, first, count / 2);
                left.fork();
                long right = of(board, size, rows, first + count / 2, count - count / 2);
                return (left.tryUnfork() ? of(board, size, rows, first, count / 2)
                                         : left.joined()) +
                    right;
            }
            if (!Forks.isSafe(board, rows, first))
                return 0;
            return rows + 1 == size ? 1
                                    : of(board | (long)first << 4 * rows, size, rows + 1, 0, size);
        }
    }

    static final class Tree extends Job
    {
        private final long parent;
        private final int first, count;

        Tree(long parent, int first, int count)
        {
            this.parent = parent;
            this.first = first;
            this.count = count;
        }

        @Override protected void compute()
        {
            result = of(parent, first, count);
        }

        static long of(long parent, int first, int count)
        {
            if (count > 1) {
                Tree left = new Tree(parent, first, count / 2);
                left.fork();
                long right = of(parent, first + count / 2, count - count / 2);
                return (left.tryUnfork() ? of(parent, first, count / 2) : left.joined()) + right;
            }
            long node = Forks.treeChild(parent, first);
            int children = Forks.treeChildren(node);
            return 1 + (children > 0 ? of(node, 0, children) : 0);
        }
    }

    static final class Sort extends Job
    {
        private final int[] numbers, spare;
        private final int first, count;

        Sort(int[] numbers, int[] spare, int first, int count)
        {
            this.numbers = numbers;
            this.spare = spare;
            this.first = first;
            this.count = count;
        }

        @Override protected void compute()
        {
            of(numbers, spare, first, count);
        }

        static void of(int[] numbers, int[] spare, int first, int count)
        {
            if (count < Forks.FORKED_SORT) {
                Forks.sortPlainly(numbers, spare, first, count);
                return;
            }
            Sort left = new Sort(numbers, spare, first, count / 2);
            left.fork();
            of(numbers, spare, first + count / 2, count - count / 2);
            if (left.tryUnfork())
                of(numbers, spare, first, count / 2);
            else
                left.join();
            Forks.mergeHalves(numbers, spare, first, count);
        }
    }
}
