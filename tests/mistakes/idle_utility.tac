0.2::rain.
utility(flood, -50).
%       ^ this utility never counts
