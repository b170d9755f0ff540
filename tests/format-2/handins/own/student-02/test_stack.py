import unittest

from stack import Stack


class StackTest(unittest.TestCase):
    def test_last_in_is_first_out(self):
        stack = Stack()
        stack.push(1)
        stack.push(2)
        self.assertEqual([stack.pop(), stack.pop()], [2, 1])
