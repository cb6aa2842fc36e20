squad([7, 9, 10]).
%     ^ there are no lists
